//! The tables of vector-field consistency: how stale an entity may get, by its distance and its angle from the aim.

use crate::document::{Node, Problem};
use crate::physics::geometry::{TURN, px};

const MAX_ZONES: usize = 16;

/// When an entity must be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// Once this long has passed since its last update.
    pub time_ms: u32,
    /// Once it has moved this far; 0 is any change.
    pub distance: i32,
    /// Once this many of its changes have been held back; 0 is unlimited.
    pub skips: u32,
}

/// Bounds for each field of view and each zone.
#[derive(Clone, Debug)]
pub struct VfcTable {
    /// Each zone's outer radius. One more zone lies beyond them.
    radii: Vec<i32>,
    /// Each field of view's whole angle. One more field is all the rest.
    fields: Vec<i32>,
    /// By field, then by zone.
    cells: Vec<Vec<Bounds>>,
}

fn rising(node: &Node, most: i32) -> Result<Vec<i32>, Problem> {
    let values: Vec<i32> = node.items().iter().map(|item| item.int(1..=most)).collect::<Result<_, _>>()?;
    let fit = (1..MAX_ZONES).contains(&values.len()) && values.is_sorted_by(|a, b| a < b);
    if !fit {
        return Err(node.complaint(format!("must be 1 to {} rising numbers", MAX_ZONES - 1)));
    }
    Ok(values)
}

impl VfcTable {
    pub(super) fn read(node: &Node) -> Result<Self, Problem> {
        node.only(&["radii_px", "fields_deg", "time_ms", "change_pct", "skips"])?;
        let radii = rising(node.need("radii_px")?, 32_000)?;
        let fields = rising(node.need("fields_deg")?, 359)?;
        let (rows, columns) = (fields.len() + 1, radii.len() + 1);
        let cell = |table: &Node, row: usize, column: usize| {
            if table.items().len() != rows || table.items()[row].items().len() != columns {
                return Err(table.complaint(format!("must have {rows} rows, one for each field of view, of {columns} numbers, one for each zone")));
            }
            table.items()[row].items()[column].int(0..=60_000)
        };
        let bounds = |row, column| {
            let time_ms = cell(node.need("time_ms")?, row, column)? as u32;
            let change_pct = cell(node.need("change_pct")?, row, column)?;
            let skips = node.optional("skips", |skips| cell(skips, row, column))?.unwrap_or(0) as u32;
            let distance = (i64::from(px(radii[0])) * i64::from(change_pct) / 100) as i32;
            Ok(Bounds { time_ms, distance, skips })
        };
        let cells = (0..rows)
            .map(|row| (0..columns).map(|column| bounds(row, column)).collect())
            .collect::<Result<_, Problem>>()?;
        Ok(Self {
            cells,
            radii: radii.into_iter().map(px).collect(),
            fields: fields.into_iter().map(|degrees| degrees * TURN / 360).collect(),
        })
    }

    /// The bounds for an entity at this squared distance, and this angle to one side of the aim.
    #[inline]
    pub fn bounds(&self, distance_squared: i64, off_aim: i32) -> &Bounds {
        let zone =
            self.radii.iter().take_while(|&&radius| i64::from(radius).pow(2) < distance_squared).count();
        let field = self.fields.iter().take_while(|&&field| field < 2 * off_aim).count();
        &self.cells[field][zone]
    }
}
