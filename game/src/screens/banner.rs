//! The line that stands above a step.

use snapback_shared::protocol::step::Banner;

use crate::paint::colour::{GOLD, INK};
use crate::paint::{Area, WIDTH, clock};
use crate::ui::{BODY, Frame, centred};

/// It leaves the tallest card free.
const HEIGHT_PX: f32 = 21.0;

pub(super) fn draw(frame: &mut Frame, banner: Banner) {
    let words = match banner {
        Banner::Idle(left_s) => frame.phrase("banner.idle", &[("time", &clock(left_s))]),
        Banner::PartnerLeft => frame.word("banner.partner_left").to_string(),
        Banner::Ended => frame.word("banner.ended").to_string(),
    };
    frame.canvas.fill(Area::new(0.0, 0.0, WIDTH, HEIGHT_PX), GOLD);
    frame.canvas.label(
        &words,
        centred(0.0, WIDTH - 16.0, HEIGHT_PX),
        BODY.sized(10.0).bold().centred().tinted(INK),
    );
}
