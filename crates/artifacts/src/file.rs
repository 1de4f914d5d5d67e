//! Reads the files that users bring.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The content of a file, without a byte order mark. One that is too large is refused unread.
pub fn read_file(path: &Path, most_megabytes: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let (size, most) = (file.metadata()?.len(), most_megabytes << 20);
    if size > most {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {most_megabytes} MB")));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // A device has no size, and may have no end.
    file.take(most).read_to_end(&mut bytes)?;
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    Ok(bytes)
}
