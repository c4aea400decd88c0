//! A design as records hold it, and as its `plan_id` is made from it.
//!
//! Studies depend on every name, word and order in this folder, so nothing here may change. It can only gain what a plan
//! without the new thing leaves out. The plan's other types change freely: `forms` turns them into these.

mod digests;
mod fingerprint;
mod forms;

pub(super) use digests::{digest_content, digest_trace, used_by};
pub(super) use fingerprint::{differences, fingerprint};
pub(super) use forms::Design;
