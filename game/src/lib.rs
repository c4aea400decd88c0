//! Snapback's window: input, drawing, sound and screens.

pub mod sound;
