//! The keys of `[search]`. Each page is also run without its hint, to show that the hint makes the difference.

use crate::support::{DEPOSIT_BUTTON, GUARD, Sandbox};

const RUN: &str = "run --max-actions 25";
const NO_CONTACT: &[&str] = &["never reached a contract"];

#[test]
fn values_are_typed() {
    let sandbox = Sandbox::ledger(
        r#"<label>Invitation <input id="code"></label>
        <button onclick="code.value === 'EARLYBIRD' && deposit(1)">Join</button>"#,
    );
    sandbox.run(RUN).assert_failed(NO_CONTACT);
    sandbox.configure("[search]\nvalues = ['EARLYBIRD']");
    assert!(sandbox.run(RUN).finished().ran("emit Deposited"));
}

#[test]
fn avoid_names_a_part_of_a_label_in_any_case() {
    let sandbox =
        Sandbox::ledger(&format!(r#"<button onclick="deposit(0)">Send nothing now</button>{DEPOSIT_BUTTON}"#));
    assert_eq!(sandbox.run(RUN).finished().sides(GUARD), [true, true]);
    sandbox.configure("[search]\navoid = ['NOTHING']");
    for strategy in ["guided", "paper", "random"] {
        let run = sandbox.run(&format!("{RUN} --strategy {strategy}")).finished();
        assert_eq!(run.sides(GUARD), [true, false], "{strategy}");
    }
}

#[test]
fn start_urls_are_explored_beside_the_start_page() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    sandbox.page("admin.html", r#"<button onclick="deposit(0)">Reset</button>"#);
    assert_eq!(sandbox.run(RUN).finished().sides(GUARD), [true, false]);
    sandbox.configure("[search]\nstart_urls = ['/admin']");
    assert_eq!(sandbox.run(RUN).finished().sides(GUARD), [true, true]);
}

#[test]
fn first_steps_get_past_a_login() {
    let sandbox = Sandbox::ledger(&format!(
        r#"<div id="app" hidden>{DEPOSIT_BUTTON}</div><script>app.hidden = !localStorage.user</script>"#
    ));
    sandbox.page(
        "login.html",
        r#"<form onsubmit="next.hidden = secret.value !== 'sesame'; return false">
          <label>Your password <input id="secret" type="password"></label>
        </form>
        <button id="next" hidden onclick="localStorage.user = 1; location = '/'">Continue</button>"#,
    );
    sandbox.run(RUN).assert_failed(NO_CONTACT);
    sandbox.configure(
        "[search]\nfirst = [{ open = '/login' }, { fill = 'Password', text = 'sesame' }, { press = 'Enter' }, \
         { click = 'Continue' }]",
    );
    assert!(sandbox.run(RUN).finished().ran("emit Deposited"));
}

#[test]
fn first_steps_are_taken_again_when_a_load_forgets_them() {
    let sandbox = Sandbox::ledger(&format!(
        r#"<div id="gate"><label>Password <input id="secret"></label>
          <button onclick="gate.hidden = secret.value === 'sesame'; app.hidden = !gate.hidden">Enter</button></div>
        <div id="app" hidden>{DEPOSIT_BUTTON}</div>"#
    ));
    sandbox.configure("[search]\nfirst = [{ fill = 'Password', text = 'sesame' }, { click = 'Enter' }]");
    let run = sandbox.run("run --strategy paper --max-actions 40 --verbose").finished();
    let (_, after_load) = run.stderr.split_once("restore waypoint").expect(&run.stderr);
    assert!(after_load.contains("Transaction Ledger.deposit succeeds"), "{}", run.stderr);
}

#[test]
fn a_first_step_without_its_control_lists_the_controls() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    sandbox.configure("[search]\nfirst = [{ click = 'Log in' }]");
    sandbox.run(RUN).assert_failed(&["step 1 of search.first", "\"Log in\"", "\"Deposit\""]);
}
