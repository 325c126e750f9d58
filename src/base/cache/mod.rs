//! The cache: a folder in which finished work outlasts the process. docs/cache.md describes its format.
//!
//! Each rule has a [`Shelf`], which is a folder named by its [`Fingerprint`]. Each table of a method has a journal
//! there, to which it only ever adds. What it notes goes on a [`Page`] in the [`Notebook`] of its thread, with no lock.
//! Now and then the pages go to their shelves, and each shelf writes those that it has as one new file.
//!
//! A file never changes once it has its name. So processes need no lock to share a folder, and neither a kill nor a
//! full disk can harm what is there.
//!
//! Nothing here knows what the pages say.

mod bytes;
mod file;
mod folder;

mod notebook;

mod shelf;
mod site;

pub(crate) use bytes::{Fingerprint, Reader, Writer};
pub(crate) use folder::{Cache, Holding, Inventory};
pub(super) use notebook::Address;
pub(crate) use notebook::{Notebook, Page};
pub(super) use shelf::StoredPage;
pub(crate) use shelf::{Marks, Shelf};
