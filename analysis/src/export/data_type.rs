//! What a column holds, which CSV cannot say. The description of an export does, so that a program reads an id such as 007 as text.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DataType {
    Text,
    Boolean,
    Integer,
    Float,
    DateTime,
}

impl DataType {
    /// Its name at schema.org.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Text => "Text",
            Self::Boolean => "Boolean",
            Self::Integer => "Integer",
            Self::Float => "Float",
            Self::DateTime => "DateTime",
        }
    }

    /// One that holds the values of both.
    pub(super) fn widened(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer, Self::Float) | (Self::Float, Self::Integer) => Self::Float,
            _ => Self::Text,
        }
    }
}

/// A value that a cell can hold.
pub(super) trait Value: ToString {
    const TYPE: DataType;
}

macro_rules! values {
    ($($data_type:ident: $($value:ty),+;)+) => {
        $($(impl Value for $value {
            const TYPE: DataType = DataType::$data_type;
        })+)+
    };
}

values! {
    // Only seeds are that large, and they are no quantities.
    Text: String, &str, u64;
    Boolean: bool;
    Integer: u16, u32, i64, usize;
    Float: f64;
}
