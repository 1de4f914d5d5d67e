use crate::support::Sandbox;

#[test]
fn the_search_gets_over_each_hurdle() {
    let sandbox = Sandbox::copy_of("fixtures/hurdles");
    let run = sandbox.run("run --max-actions 600").finished();
    let mut missed = vec!["Filled", "Bought", "Vouched", "Pawned", "Joined", "Pledged", "Unlocked"];
    missed.retain(|event| !run.ran(&format!("emit {event}")));
    assert_eq!(missed, [""; 0], "{}", run.stdout);
}
