//! Pixel art, written as text with a palette.

use crate::document::{Node, Problem};

const MAX_SIDE_PX: usize = 512;
const MAX_FRAMES: usize = 32;

/// A picture of one or more frames, all of one size.
#[derive(Clone, Debug)]
pub struct Sprite {
    /// Its name, by which other content refers to it.
    pub name: String,
    /// Pixels across, before scaling.
    pub width: u16,
    /// Pixels down, before scaling.
    pub height: u16,
    /// The pixel that sits on the position of the thing drawn.
    pub origin: (i32, i32),
    /// How long each frame is shown.
    pub frame_ms: u32,
    /// Whole-number magnification.
    pub scale: u32,
    /// Each frame's RGBA bytes, row by row.
    pub frames: Vec<Vec<u8>>,
}

type Palette = [Option<[u8; 4]>; 128];

/// The rows of a picture or a map, each with its offset in lines, checked to be of one length.
pub(super) fn grid(node: &Node) -> Result<Vec<(usize, &str)>, Problem> {
    let rows: Vec<_> =
        node.text()?.lines().map(str::trim).enumerate().filter(|(_, row)| !row.is_empty()).collect();
    let width = rows.first().ok_or_else(|| node.complaint("is empty"))?.1.chars().count();
    match rows.iter().find(|(_, row)| row.chars().count() != width) {
        Some((line, row)) => {
            let cause =
                format!("this row is {} characters long, but the first is {width}", row.chars().count());
            Err(node.problem_below(*line, cause))
        }
        None => Ok(rows),
    }
}

fn colour(text: &str) -> Result<[u8; 4], String> {
    let digits = text.trim().strip_prefix('#').filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()));
    match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
        Some((6, Ok(rgb))) => Ok((rgb << 8 | 0xff).to_be_bytes()),
        Some((8, Ok(rgba))) => Ok(rgba.to_be_bytes()),
        _ => Err(format!("must be a colour like \"#ff8800\", not `{text}`")),
    }
}

fn palette(node: &Node) -> Result<Palette, Problem> {
    let mut palette = [None; 128];
    palette[usize::from(b'.')] = Some([0; 4]);
    for entry in node.entries()? {
        match entry.key.as_bytes() {
            [letter] if letter.is_ascii_alphanumeric() => {
                palette[usize::from(*letter)] = Some(entry.read(colour)?)
            }
            _ => return Err(entry.complaint("cannot name a colour; use one letter or digit")),
        }
    }
    Ok(palette)
}

fn frame(node: &Node, palette: &Palette) -> Result<((usize, usize), Vec<u8>), Problem> {
    let rows = grid(node)?;
    let (width, height) = (rows[0].1.len(), rows.len());
    if width.max(height) > MAX_SIDE_PX {
        return Err(node.problem(format!("a frame can be at most {MAX_SIDE_PX} px each way")));
    }
    let mut pixels = Vec::with_capacity(width * height * 4);
    for (line, row) in rows {
        for letter in row.chars() {
            let Some(colour) = palette.get(letter as usize).copied().flatten() else {
                return Err(node.problem_below(line, format!("`{letter}` is not in the palette")));
            };
            pixels.extend(colour);
        }
    }
    Ok(((width, height), pixels))
}

fn sprite(node: &Node, palette: &Palette) -> Result<Sprite, Problem> {
    node.only(&["origin", "frame_ms", "scale", "frames"])?;
    let written = node.need("frames")?;
    if !(1..=MAX_FRAMES).contains(&written.items().len()) {
        return Err(written.complaint(format!("must have 1 to {MAX_FRAMES} frames")));
    }
    let mut frames = Vec::new();
    let (mut width, mut height) = (0, 0);
    for item in written.items() {
        let ((across, down), pixels) = frame(item, palette)?;
        if !frames.is_empty() && (across, down) != (width, height) {
            let cause = format!("this frame is {across} x {down}, but the first is {width} x {height}");
            return Err(item.problem(cause));
        }
        (width, height) = (across, down);
        frames.push(pixels);
    }
    Ok(Sprite {
        name: node.identifier(&node.key)?,
        width: width as u16,
        height: height as u16,
        origin: node
            .optional("origin", |n| n.pair(-512..=1024))?
            .unwrap_or((width as i32 / 2, height as i32 / 2)),
        frame_ms: node.int_or("frame_ms", 100, 10..=10_000)? as u32,
        scale: node.int_or("scale", 1, 1..=8)? as u32,
        frames,
    })
}

/// Reads a file of sprites.
pub(super) fn read(root: &Node) -> Result<Vec<Sprite>, Problem> {
    root.only(&["palette", "sprite"])?;
    let palette = palette(root.need("palette")?)?;
    root.need("sprite")?.entries()?.iter().map(|node| sprite(node, &palette)).collect()
}

/// The sprite that `node` names under `key`, or else the one called `default`.
pub(super) fn named(node: &Node, key: &str, default: &str, sprites: &[Sprite]) -> Result<usize, Problem> {
    match node.get(key) {
        Some(name) => name.one_of("sprite", sprites.iter().map(|sprite| sprite.name.as_str())),
        None => sprites.iter().position(|sprite| sprite.name == default).ok_or_else(|| {
            node.complaint(format!(
                "has no sprite: draw one called `{default}`, or name another with `{key}`"
            ))
        }),
    }
}
