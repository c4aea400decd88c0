//! The whole system in virtual time, on the real content and on small levels made for each test.

mod link;
mod methods;
mod network;
mod prediction;
mod rig;
mod rules;
mod techniques;
