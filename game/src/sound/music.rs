//! The two pieces of music, in the notation that [`super::score`] reads.

use super::score::{Lead, Piece, Section};

/// A piece of music that loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Music {
    /// A bright march in D minor.
    Level,
    /// Faster and darker, in E Phrygian.
    Boss,
}

impl Music {
    pub(super) const ALL: [Music; 2] = [Music::Level, Music::Boss];

    pub(super) fn piece(self) -> Piece {
        match self {
            Music::Level => Piece { bpm: 150, sections: &[OPENING, VERSE, CHORUS, BRIDGE, CHORUS] },
            Music::Boss => Piece { bpm: 172, sections: &[ALARM, ASSAULT, STANDOFF, ASSAULT, CLIMAX] },
        }
    }
}

const OPENING: Section = Section {
    lead: Lead::Soft,
    bass: "1-1181-11-118-5-",
    arpeggio: "1585158515851583",
    drums: "k.h.k.h.k.h.s.hh",
    fill: "k.h.k.h.s.sst.tt",
    bars: &[("Dm", "-:16"), ("Dm", "-:16"), ("Bb", "F4:6 Bb4:6 D5:4"), ("C", "G4:6 C5:6 E5:4")],
};

const VERSE: Section = Section {
    lead: Lead::Bright,
    bass: "1-1181-11-118-5-",
    arpeggio: "..8..5..8..5..3.",
    drums: "k.h.s.hkk.h.s.hh",
    fill: "k.h.s.hkk.s.sstt",
    bars: &[
        ("Dm", "D5:3 A4:3 D5:2 E5:2 F5:4 E5:2"),
        ("Dm", "D5:3 A4:3 F5:2 E5:2 D5:2 C5:2 A4:2"),
        ("Bb", "Bb4:3 D5:3 F5:2 G5:4 F5:2 D5:2"),
        ("C", "E5:6 C5:2 G4:4 -:2 C5:2"),
        ("Dm", "D5:3 A4:3 D5:2 E5:2 F5:4 G5:2"),
        ("F", "A5:3 F5:3 C6:2 A5:4 G5:2 F5:2"),
        ("G", "G5:3 D5:3 B4:2 D5:2 G5:2 F5:2 D5:2"),
        ("A", "E5:8 C#5:4 A4:2 -:2"),
    ],
};

const CHORUS: Section = Section {
    lead: Lead::Wide,
    bass: "1-8-1-8-1-8-1185",
    arpeggio: "1358135813588531",
    drums: "k.o.s.o.k.oks.oh",
    fill: "k.o.s.o.s.sststt",
    bars: &[
        ("Bb", "F5:6 G5:2 A5:4 Bb5:4"),
        ("C", "G5:6 E5:2 C5:4 G5:4"),
        ("Am", "E5:6 F5:2 G5:4 A5:4"),
        ("Dm", "F5:4 E5:2 D5:8 -:2"),
        ("Gm", "Bb5:6 A5:2 G5:4 D5:4"),
        ("C", "E5:3 G5:3 C6:6 Bb5:4"),
        ("F", "A5:6 G5:2 F5:4 C6:4"),
        ("A", "C#6:6 A5:2 E5:2 G5:2 F5:2 E5:2"),
    ],
};

const BRIDGE: Section = Section {
    lead: Lead::Soft,
    bass: "1-----1-5-----8-",
    arpeggio: "1.5.8.5.3.5.8.5.",
    drums: "k...h..ks...h.h.",
    fill: "k.s.k.s.s.s.ssss",
    bars: &[
        ("Gm", "D5:6 Bb4:2 G4:4 A4:2 Bb4:2"),
        ("Dm", "A4:12 -:2 F4:2"),
        ("Gm", "G4:4 Bb4:2 D5:6 E5:4"),
        ("Dm", "F5:6 E5:2 D5:8"),
        ("Eb", "G5:6 F5:2 Eb5:4 Bb4:4"),
        ("Bb", "D5:6 F5:8 -:2"),
        ("Gm", "G5:4 F5:4 D5:4 Bb4:4"),
        ("A", "A4:4 C#5:4 E5:4 A5:4"),
    ],
};

const ALARM: Section = Section {
    lead: Lead::Bright,
    bass: "11.11.1.11.11.8.",
    arpeggio: "................",
    drums: "k..k..k.k..k..s.",
    fill: "k..k..k.sssstttt",
    bars: &[
        ("Em", "B4:3 Bb4:3 -:2 B4:3 Bb4:3 -:2"),
        ("Em", "B4:3 Bb4:3 -:2 E5:3 Eb5:3 -:2"),
        ("F", "C5:3 B4:3 -:2 C5:3 B4:3 -:2"),
        ("F", "F5:3 E5:3 -:2 C5:2 A4:2 G4:2 F4:2"),
    ],
};

const ASSAULT: Section = Section {
    lead: Lead::Bright,
    bass: "1181181181181158",
    arpeggio: "8..8..5.8..8..3.",
    drums: "k.hks.hkk.hks.hh",
    fill: "k.hks.hks.sstttt",
    bars: &[
        ("Em", "E5:2 -:1 E5:1 B4:2 E5:2 G5:3 F5:3 E5:2"),
        ("Em", "Bb4:2 B4:6 -:2 G4:2 B4:2 D5:2"),
        ("F", "F5:2 -:1 F5:1 C5:2 F5:2 A5:3 G5:3 F5:2"),
        ("Em", "E5:8 -:2 B4:2 D5:2 D#5:2"),
        ("Em", "E5:2 -:1 E5:1 B4:2 E5:2 B5:3 Bb5:3 G5:2"),
        ("C", "G5:3 E5:3 C5:2 E5:2 G5:2 A5:2 G5:2"),
        ("F", "A5:3 F5:3 C5:2 F5:1 G5:1 F5:2 E5:2 C5:2"),
        ("B", "D#5:6 F#5:2 B4:6 -:2"),
    ],
};

const STANDOFF: Section = Section {
    lead: Lead::Soft,
    bass: "1--1--1-1--1--5-",
    arpeggio: "8531853185318535",
    drums: "k.h.h.k.s.h.h.kk",
    fill: "k.s.k.s.sssstttt",
    bars: &[
        ("Am", "A4:8 C5:4 E5:4"),
        ("Bb", "F5:10 D5:6"),
        ("Am", "E5:8 C5:4 A4:4"),
        ("Em", "B4:14 -:2"),
        ("Am", "C5:8 E5:4 A5:4"),
        ("Bb", "Bb5:10 F5:6"),
        ("C", "G5:6 E5:6 C5:4"),
        ("B", "B4:4 D#5:4 F#5:4 A5:4"),
    ],
};

const CLIMAX: Section = Section {
    lead: Lead::Wide,
    bass: "1188118811881155",
    arpeggio: "1358531813585318",
    drums: "k.oks.o.kkoks.oh",
    fill: "s.sss.sststttttt",
    bars: &[
        ("C", "G5:6 E5:2 G5:2 C6:6"),
        ("D", "A5:6 F#5:2 A5:2 D6:6"),
        ("Em", "B5:3 A5:3 G5:2 B5:3 A5:3 G5:2"),
        ("Em", "E5:10 -:2 E5:2 G5:2"),
        ("F", "A5:6 F5:2 A5:2 C6:6"),
        ("Dm", "D6:3 C6:3 A5:2 F5:3 G5:3 A5:2"),
        ("B", "B5:2 C6:2 B5:2 A5:2 F#5:2 G5:2 F#5:2 D#5:2"),
        ("B", "B4:12 -:4"),
    ],
};
