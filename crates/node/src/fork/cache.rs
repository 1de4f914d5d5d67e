//! The upstream's answers for one block. Each line of the file is the hash of a request, and its answer.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use alloy_primitives::{B256, keccak256};
use anyhow::Context;
use parking_lot::Mutex;
use serde_json::Value;

#[derive(Default)]
pub struct Cache {
    answers: Mutex<HashMap<B256, Value>>,
    file: Option<File>,
}

impl Cache {
    pub fn open(dir: &Path, name: &str) -> anyhow::Result<Self> {
        Self::load(dir, name).with_context(|| {
            format!("cannot keep the fork's cache in {}; name another folder in `fork_cache`", dir.display())
        })
    }

    pub fn key(method: &str, params: &Value) -> B256 {
        keccak256(format!("{method}{params}"))
    }

    pub fn get(&self, key: B256) -> Option<Value> {
        self.answers.lock().get(&key).cloned()
    }

    /// One append for each line lets several runs share the file. The line break comes first, so that a line which
    /// was cut short spoils no other.
    pub fn insert(&self, key: B256, answer: Value) {
        if let Some(mut file) = self.file.as_ref() {
            // A full disk only costs the next run a request.
            let _ = file.write_all(format!("\n{key} {answer}").as_bytes());
        }
        self.answers.lock().insert(key, answer);
    }

    fn load(dir: &Path, name: &str) -> io::Result<Self> {
        fs::create_dir_all(dir)?;
        let mut file = File::options().read(true).append(true).create(true).open(dir.join(name))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let answers = String::from_utf8_lossy(&bytes).lines().filter_map(entry).collect();
        Ok(Self { answers: Mutex::new(answers), file: Some(file) })
    }
}

fn entry(line: &str) -> Option<(B256, Value)> {
    let (key, answer) = line.split_once(' ')?;
    Some((key.parse().ok()?, serde_json::from_str(answer).ok()?))
}
