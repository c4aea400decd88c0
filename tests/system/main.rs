//! The whole system in virtual time, on the real content and on small levels made for each test.

mod input_timing;
mod link;
mod measures;
mod methods;
mod network;
mod outages;
mod phantoms;
mod prediction;
mod rig;
mod rules;
mod techniques;
