//! Memory for objects, given out in order and taken back all at once.

use std::mem::MaybeUninit;
use std::ptr;

use crate::{Age, Object, Value};

/// Values in the first chunk. Each later one is at least twice the one before.
const FIRST_CHUNK: usize = 1024;

/// Generated code allocates by moving `next` up to `end`, so those come first.
#[repr(C)]
pub struct Arena {
    pub next: *mut Value,
    pub end: *mut Value,
    /// Owned, but kept raw because objects point into them.
    chunks: Vec<*mut [MaybeUninit<Value>]>,
    /// How many chunks are in use; `next` points into the last of them.
    used: usize,
    /// Old objects as they were before the current option changed them.
    trail: Vec<(*mut Object, Object)>,
}

// SAFETY: every pointer leads into chunks that the arena owns.
unsafe impl Send for Arena {}

/// A point that an [`Arena`] can go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    next: *mut Value,
    end: *mut Value,
    used: usize,
}

impl Default for Arena {
    fn default() -> Self {
        let mut arena =
            Self { next: ptr::null_mut(), end: ptr::null_mut(), chunks: Vec::new(), used: 0, trail: Vec::new() };
        arena.refill(0);
        arena
    }
}

impl Arena {
    #[inline]
    pub fn reset(&mut self) {
        self.trail.clear();
        self.enter(0);
    }

    #[inline]
    fn enter(&mut self, index: usize) {
        let chunk = self.chunks[index];
        self.next = chunk.cast();
        self.end = self.next.wrapping_add(chunk.len());
        self.used = index + 1;
    }

    /// Makes room for `values` between `next` and `end`.
    #[cold]
    pub fn refill(&mut self, values: usize) {
        let fitting = (self.used..self.chunks.len()).find(|&index| self.chunks[index].len() >= values);
        let index = fitting.unwrap_or_else(|| {
            let size = self.chunks.last().map_or(FIRST_CHUNK, |last| 2 * last.len()).max(values);
            self.chunks.push(Box::into_raw(Box::new_uninit_slice(size)));
            self.chunks.len() - 1
        });
        self.enter(index);
    }

    /// The bytes that the arena holds.
    pub fn size(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len() * size_of::<Value>()).sum()
    }

    #[inline]
    fn take(&mut self, values: usize) -> *mut Value {
        if self.end.addr() - self.next.addr() < values * size_of::<Value>() {
            self.refill(values);
        }
        let start = self.next;
        self.next = start.wrapping_add(values);
        start
    }

    /// An object of `len` unbound items, with room for `spare` more.
    #[inline]
    pub fn object(&mut self, kind: u32, len: usize, spare: usize, age: Age) -> *mut Object {
        let start = self.take(Object::HEADER + len + spare);
        let items = start.wrapping_add(Object::HEADER);
        let object = start.cast::<Object>();
        // SAFETY: `take` gave room for the header and the items, and both have the alignment of a word.
        unsafe {
            items.write_bytes(0, len);
            object.write(Object { items, len: len as u64, capacity: (len + spare) as u32, kind, age, note: 0 });
        }
        object
    }

    /// Lets `object` be changed, with room for `spare` more items. With `undoable`, [`Arena::undo`] restores it.
    ///
    /// # Safety
    /// `object` is live in this arena.
    pub unsafe fn prepare(&mut self, object: *mut Object, spare: usize, undoable: bool) {
        // SAFETY: the object is live, and the new items have room for all the old ones.
        unsafe {
            let old = object.read();
            if undoable && old.age == Age::Old {
                self.trail.push((object, old));
                (*object).age = Age::Young;
            }
            let needed = old.len as usize + spare;
            let capacity = if needed > old.capacity as usize { (2 * needed).max(8) } else { needed + 2 };
            let items = self.take(capacity);
            items.copy_from_nonoverlapping(old.items, old.len as usize);
            (*object).items = items;
            (*object).capacity = capacity.min(u32::MAX as usize) as u32;
        }
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { next: self.next, end: self.end, used: self.used }
    }

    /// Restores the old objects and frees the young ones.
    ///
    /// # Safety
    /// `mark` was taken from this arena since its last reset.
    #[inline]
    pub unsafe fn undo(&mut self, mark: Mark) {
        for (object, old) in self.trail.drain(..) {
            // SAFETY: the trail holds old objects, which lie before the mark.
            unsafe { object.write(old) };
        }
        (self.next, self.end, self.used) = (mark.next, mark.end, mark.used);
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for &chunk in &self.chunks {
            // SAFETY: the chunk came from `Box::into_raw`, and is freed only here.
            drop(unsafe { Box::from_raw(chunk) });
        }
    }
}
