//! Asks where to join, with what code, and as whom.

use std::net::SocketAddr;

use snapback_shared::client::remote::resolve;
use snapback_shared::protocol::greeting::{MAX_NAME_CHARS, check_participant};

use super::Choice;
use crate::input::LEFT_CLICK;
use crate::paint::{Area, point};
use crate::ui::{Arrows, BODY, Field, Frame, NOTE, Page, foot};

const LABELS: [(&str, &str); 3] =
    [("join.address", "join.address_hint"), ("join.code", ""), ("join.participant", "join.participant_hint")];
const ADDRESS: usize = 0;
const CODE: usize = 1;

pub(super) struct JoinForm {
    fields: [Field; 3],
    /// The field that takes the typing.
    active: usize,
    page: Page,
}

impl JoinForm {
    pub(super) fn new(server: Option<SocketAddr>, participant: Option<String>) -> Self {
        let address = Field::new(&server.map(|server| server.to_string()).unwrap_or_default(), 260);
        let participant = Field::new(&participant.unwrap_or_default(), MAX_NAME_CHARS);
        let active = if server.is_some() { CODE } else { ADDRESS };
        Self { fields: [address, Field::new("", MAX_NAME_CHARS), participant], active, page: Page::default() }
    }

    /// Draws it. Once Join is pressed, returns where to go or what is wrong.
    pub(super) fn frame(&mut self, frame: &mut Frame, back: &mut bool) -> Option<Result<Choice, String>> {
        let room = frame.card(&frame.word("join.title"), 340.0, 240.0);
        self.page.begin(frame, Arrows::Neither);
        let count = self.fields.len();
        let mut step = 0;
        if frame.input.hit("Tab") || frame.input.hit("Down") {
            step += 1;
        }
        if frame.input.hit("Up") {
            step += count - 1;
        }
        for (index, (field, (label, hint))) in self.fields.iter_mut().zip(LABELS).enumerate() {
            let area = Area::new(room.x, room.y + 15.0 + 47.0 * index as f32, room.w, 24.0);
            if frame.input.hit(LEFT_CLICK) && area.contains(frame.input.pointer) {
                self.active = index;
            }
            let at = point(area.x, area.y - 8.0);
            let bold = BODY.sized(10.0).bold();
            let used = frame.canvas.text_within(&frame.word(label), at, area.w / 2.0, bold);
            if !hint.is_empty() {
                frame.canvas.text_within(
                    &frame.word(hint),
                    point(area.right(), at.y),
                    area.w - used - 8.0,
                    NOTE.right(),
                );
            }
            field.frame(frame, area, self.active == index);
        }
        self.active = (self.active + step) % count;
        *back |= self.page.mouse_button(frame, foot(room, 0, 2), &frame.word("button.back"), false);
        let clicked = self.page.mouse_button(frame, foot(room, 1, 2), &frame.word("join.join"), true);
        if !clicked && !self.page.hit(frame, "Enter") {
            return None;
        }
        self.submit(frame, clicked)
    }

    /// Enter goes on to a field that is still empty. A click, or Enter in that field, complains of it.
    fn submit(&mut self, frame: &Frame, clicked: bool) -> Option<Result<Choice, String>> {
        let [address, code, participant] = self.fields.each_ref().map(|field| field.text().trim());
        for (index, text, complaint) in [(ADDRESS, address, "join.no_address"), (CODE, code, "join.no_code")]
        {
            if text.is_empty() {
                let stuck = self.active == index;
                self.active = index;
                return (stuck || clicked).then(|| Err(frame.word(complaint).to_string()));
            }
        }
        let participant = (!participant.is_empty()).then(|| participant.to_string());
        if participant.as_deref().is_some_and(|id| check_participant(id).is_err()) {
            return Some(Err(frame.phrase("join.bad_participant", &[("most", &MAX_NAME_CHARS)])));
        }
        Some(match resolve(address) {
            Ok(server) => Ok(Choice::Join { server, code: code.into(), participant }),
            Err(_) => Err(frame.phrase("join.not_found", &[("address", &address)])),
        })
    }
}
