use std::collections::BTreeSet;

/// What the page asked other hosts for, and did not get.
#[derive(Clone, Debug, Default)]
pub struct Blocked {
    pub hosts: BTreeSet<String>,
    /// Whole URLs.
    pub scripts: BTreeSet<String>,
}

impl Blocked {
    /// The lines of `sungari.toml` that would let the first few through.
    pub fn cure(&self, most: usize) -> Vec<String> {
        let hosts: Vec<_> = self.hosts.iter().take(most).map(|host| format!("{host:?}")).collect();
        let mut lines = vec!["[network]".to_owned(), format!("allow = [{}]", hosts.join(", "))];
        if !self.scripts.is_empty() {
            lines.push("# Or, with no network, from files of your own:".to_owned());
        }
        let name = |url: &str| url.rsplit('/').next().unwrap_or_default().to_owned();
        lines.extend(self.scripts.iter().take(most).map(|url| format!("serve.{url:?} = {:?}", name(url))));
        lines
    }
}
