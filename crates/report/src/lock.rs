//! Keeps two commands from using one output folder at once.

use std::fs::{File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result, bail};

/// It is on the folder itself, so it leaves no file behind, and it ends with the process.
pub struct Lock(File);

impl Lock {
    pub fn take(folder: &Path, lock: fn(&File) -> Result<(), TryLockError>) -> Result<Self> {
        let name = folder.display();
        let file = File::open(folder).with_context(|| format!("cannot open the folder {name}"))?;
        // Any other error means that the file system, such as NFS, cannot lock a folder.
        if let Err(TryLockError::WouldBlock) = lock(&file) {
            bail!("another Sungari is using {name}; wait until it ends, or give each run its own folder with --out");
        }
        Ok(Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that has not yet started its program shares the file.
        let _ = self.0.unlock();
    }
}
