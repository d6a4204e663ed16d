//! Text on a thread's stack, since kernels have no heap.

use core::fmt;
use core::mem::MaybeUninit;

const CUT_MARK: &[u8] = b"...\n\0";

/// Holds up to `N` bytes. Nothing here can panic, because panics are reported through it.
pub struct Text<const N: usize> {
    bytes: MaybeUninit<[u8; N]>,
    /// Counts the bytes that did not fit, too.
    length: usize,
}

impl<const N: usize> Text<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { bytes: MaybeUninit::uninit(), length: 0 }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.length = 0;
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.length >= N - 1
    }

    #[inline(always)]
    fn put(&mut self, at: usize, byte: u8) {
        // The last place takes all that does not fit, which saves a branch.
        unsafe { self.bytes.as_mut_ptr().cast::<u8>().add(at.min(N - 1)).write(byte) };
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.put(self.length, byte);
        // A zero would end the C string.
        self.length += usize::from(byte != 0);
    }

    #[inline(always)]
    pub fn push_str(&mut self, text: &str) {
        text.bytes().for_each(|byte| self.push(byte));
    }

    #[inline(always)]
    pub fn push_formatted(&mut self, arguments: fmt::Arguments) {
        match arguments.as_str() {
            Some(text) => self.push_str(text),
            // A formatter that fails has written what it could.
            None => _ = fmt::write(self, arguments),
        }
    }

    #[inline(always)]
    pub fn push_number(&mut self, mut number: usize) {
        let mut rest = number;
        while {
            self.length += 1;
            rest /= 10;
            rest != 0
        } {}
        let mut at = self.length;
        while {
            at -= 1;
            self.put(at, b'0' + (number % 10) as u8);
            number /= 10;
            number != 0
        } {}
    }

    /// Ends the text as a C string, with a mark if it was too long.
    #[inline(always)]
    pub fn finish(&mut self) -> *const u8 {
        let start = self.bytes.as_mut_ptr().cast::<u8>();
        self.put(self.length, 0);
        if self.length >= N {
            let end = unsafe { start.add(N - CUT_MARK.len()) };
            unsafe { end.copy_from_nonoverlapping(CUT_MARK.as_ptr(), CUT_MARK.len()) };
        }
        start
    }
}

impl<const N: usize> fmt::Write for Text<N> {
    #[cold]
    #[inline(never)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
