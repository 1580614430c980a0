//! Bounds each line of input, since the SDK would hold one of any length in memory.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};

const MAX_LINE_BYTES: usize = 16 << 20;

/// Drops the rest of an overlong line. What is left is not JSON, so the server refuses it and goes on.
pub struct BoundedLines<R> {
    input: R,
    line_bytes: usize,
}

impl<R> BoundedLines<R> {
    pub fn new(input: R) -> Self {
        Self { input, line_bytes: 0 }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for BoundedLines<R> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        loop {
            ready!(Pin::new(&mut self.input).poll_read(context, buffer))?;
            let (read, was_over) = (&buffer.filled()[start..], self.line_bytes > MAX_LINE_BYTES);
            self.line_bytes = memchr::memrchr(b'\n', read).map_or(self.line_bytes + read.len(), |at| read.len() - at);
            if read.is_empty() || self.line_bytes <= MAX_LINE_BYTES {
                if was_over {
                    // Joined to the line's beginning, its end could make valid JSON with a piece missing.
                    buffer.filled_mut()[start..]
                        .iter_mut()
                        .take_while(|byte| **byte != b'\n')
                        .for_each(|byte| *byte = 0);
                }
                return Poll::Ready(Ok(()));
            }
            if !was_over {
                eprintln!("error: a request of over {} MB was dropped. Send less at a time.", MAX_LINE_BYTES >> 20);
            }
            buffer.set_filled(start);
        }
    }
}
