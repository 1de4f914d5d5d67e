use std::fmt;

/// How a field becomes an argument or the value of a call, as it is reported.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Relation {
    /// The field's label.
    pub field: String,
    /// The contract's name, or its address where no artifact matches.
    pub contract: String,
    /// The function's name, or its selector where no artifact matches.
    pub function: String,
    /// `value`, or the path of an argument such as `amount` or `order.items[0]`.
    pub argument: String,
    pub transform: Transform,
    /// The least and the most that the page lets through, in the field's own units.
    pub floor: Option<String>,
    pub ceiling: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Transform {
    Same,
    /// Multiplied by this power of ten.
    Scaled(u8),
    /// `factor` × field + `offset`, both as decimal text.
    Linear {
        factor: String,
        offset: String,
    },
    Hashed,
    /// A date or a duration becomes a timestamp.
    Timestamp,
    /// Each option stands for one value.
    Choice,
    /// The argument changes with the field, by a rule that was not inferred.
    Unknown,
}

impl fmt::Display for Relation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "field '{}' → {} of {}()", self.field, self.argument, self.function)?;
        match &self.transform {
            Transform::Same => {}
            Transform::Scaled(power) => write!(formatter, ", × 10^{power}")?,
            Transform::Linear { factor, offset } if offset == "0" => write!(formatter, ", × {factor}")?,
            Transform::Linear { factor, offset } => write!(formatter, ", × {factor} + {offset}")?,
            Transform::Hashed => write!(formatter, ", hashed")?,
            Transform::Timestamp => write!(formatter, ", as a timestamp")?,
            Transform::Choice => write!(formatter, ", by option")?,
            Transform::Unknown => write!(formatter, ", computed by the page")?,
        }
        if let Some(floor) = &self.floor {
            write!(formatter, ", raised to {floor}")?;
        }
        match &self.ceiling {
            Some(ceiling) => write!(formatter, ", clamped at {ceiling}"),
            None => Ok(()),
        }
    }
}
