//! The one layout of lists, tuples, instances, closures and everything else that is no scalar.

use crate::Value;

/// The [`Object::kind`] of a tuple, which has no identity.
pub const TUPLE: u32 = 0;
/// The kind of a list, which alone can grow. The compiler numbers the other kinds.
pub const LIST: u32 = 1;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Object {
    pub items: *mut Value,
    pub len: u64,
    pub capacity: u32,
    pub kind: u32,
    pub age: Age,
    /// For a frozen object, the compiler's note. For any other, its number in the snapshot being taken, else 0.
    pub note: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Age {
    /// Older than the option being played, so it is saved before that option changes it.
    Old,
    Young,
    /// A constant in the pool, shared by all threads and never changed.
    Frozen,
}

impl Object {
    /// The size of the header, in values.
    pub const HEADER: usize = size_of::<Self>() / size_of::<Value>();

    pub fn items(&self) -> &[Value] {
        // SAFETY: objects are only made by an arena, or by generated code in the same way, and the first `len` items
        // are set before anything can refer to the object.
        unsafe { std::slice::from_raw_parts(self.items, self.len as usize) }
    }
}
