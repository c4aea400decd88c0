//! Practice: roam, and shoot what there is. With no way to a goal, no partner is ever ahead or behind, so that is
//! how it plays a free-for-all too.

pub(super) use super::free_for_all::FreeForAll as Practice;
