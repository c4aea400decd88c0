//! All that matters in a session is an [`Entry`], and its [`Progress`] is the fold of those.

mod detail;
mod entry;
mod progress;
pub mod rules;
mod simulated_name;
mod visit;

pub use detail::Detail;
pub use entry::*;
pub use progress::*;
pub use rules::RULES_VERSION;
pub use simulated_name::SimulatedName;
pub use visit::{Farewell, TokenDigest, Visit, VisitKind};
