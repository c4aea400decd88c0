//! The tutorial's level. It is put together from a station for each lesson that is still to come.

use snapback_shared::content::Source;

use super::Lesson;

/// The level's height. A station's first row is repeated up to it, and its last row is the first of the ground's.
const ROWS: usize = 23;
const GROUND_ROWS: usize = 3;
/// The plain columns before the first station, and after the last.
const RUN_UP: usize = 6;
const RUN_OUT: usize = 8;
/// The width of the view.
const LEAST_COLUMNS: usize = 40;
/// The column and row from which the hero drops to its start.
const START: (usize, usize) = (4, 10);

// Each marker lies behind the obstacle that its lesson teaches.
const RUN: &str = "
    ........
    .....r..
    ########
    ########";
const JUMP: &str = "
    ...........
    .......j...
    ......#####
    ......#####
    ###########
    ###########";
const CROUCH: &str = "
    ...####...
    ........c.
    ##########
    ##########
    ##########
    ##########";
const DROP: &str = "
    ........##..
    .....d..##..
    ##======##..
    ##..........
    ##..........
    ############";
const PIT: &str = "
    ...................
    ................p..
    ###########...#####";
// The enemy is out of sight, and so holds its fire, at both ends.
const BULLET: &str = "
    ..........................................
    ....................x.....................
    ..........................................
    ..........................................
    ..........................................
    ..........................................
    .........................................b
    ##########################################";
const RANGE: &str = "
    ..........................
    .....................t....
    ..........................
    ............t.............
    ..........................
    ..........................
    .........................t
    .................t........
    ..........................
    ..........t...............
    ..........................
    ##########################";

/// Where the range begins, if it has to be walked to.
pub(super) const RANGE_MARKER: char = 'e';

impl Lesson {
    fn station(self) -> &'static str {
        match self {
            Self::Run => RUN,
            Self::Jump => JUMP,
            Self::Crouch => CROUCH,
            Self::Drop => DROP,
            Self::Pit => PIT,
            Self::Bullet => BULLET,
            Self::Hit(_) | Self::Reload | Self::Switch(_) | Self::Scope(_) => RANGE,
        }
    }

    /// Of the place to which it leads, if it leads anywhere.
    pub(super) fn marker(self) -> Option<char> {
        match self {
            Self::Run => Some('r'),
            Self::Jump => Some('j'),
            Self::Crouch => Some('c'),
            Self::Drop => Some('d'),
            Self::Pit => Some('p'),
            Self::Bullet => Some('b'),
            Self::Hit(_) | Self::Reload | Self::Switch(_) | Self::Scope(_) => None,
        }
    }
}

type Column = [char; ROWS];

fn columns(station: &str) -> Vec<Column> {
    let rows: Vec<&[u8]> = station.split_whitespace().map(str::as_bytes).collect();
    let above = ROWS - GROUND_ROWS + 1 - rows.len();
    let tile =
        |column: usize, row: usize| char::from(rows[row.saturating_sub(above).min(rows.len() - 1)][column]);
    (0..rows[0].len()).map(|column| std::array::from_fn(|row| tile(column, row))).collect()
}

/// The level for these lessons, of which there is at least one. It takes the place of the built-in one of its name.
pub(super) fn level(lessons: &[Lesson]) -> Source {
    let mut stations: Vec<&str> = lessons.iter().map(|lesson| lesson.station()).collect();
    stations.dedup();
    let mut course = vec![columns(stations[0])[0]; RUN_UP];
    course[START.0][START.1] = 'S';
    for &station in &stations {
        let first = course.len();
        course.extend(columns(station));
        if station == RANGE && first > RUN_UP {
            course[first][ROWS - GROUND_ROWS - 1] = RANGE_MARKER;
        }
    }
    course.resize((course.len() + RUN_OUT).max(LEAST_COLUMNS), columns(RANGE)[0]);
    let map: Vec<String> = (0..ROWS).map(|row| course.iter().map(|column| column[row]).collect()).collect();
    let mut text = format!("title = 'Training ground'\nmap = '''\n{}\n'''\n", map.join("\n"));
    for (station, enemy, marker) in [(BULLET, "piston", 'x'), (RANGE, "target", 't')] {
        if stations.contains(&station) {
            text += &format!("[[wave]]\nenemy = '{enemy}'\nfrom = '{marker}'\nagain_ms = 1500\n");
        }
    }
    Source { file: "tutorial.toml".into(), text }
}
