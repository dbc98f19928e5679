//! Bytes: inputs, blocks, work across threads, spilling and clean-up.

pub mod blocks;
mod decode;
pub mod interrupt;
pub mod jobs;
pub mod lines;
pub mod marks;
pub mod parallel;
pub mod piece;
pub mod pool;
pub mod sink;
pub mod source;
pub mod spool;

use std::os::fd::AsFd;

/// Asks for a larger pipe, since the default of 64 KiB makes both ends stall. Anything else refuses.
fn widen_pipe(_end: impl AsFd) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(_end, 1 << 20);
}
