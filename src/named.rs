//! Enums whose variants have the names that users type.

/// Declares an enum with `NAMES`, `name()` and `FromStr`, so that each name is written once.
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $vis:vis enum $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $vis enum $type { $($(#[$doc])* $variant),+ }

        impl $type {
            pub const NAMES: &'static [&'static str] = &[$($name),+];

            #[allow(dead_code)]
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(name: &str) -> std::result::Result<Self, String> {
                match name {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(format!("choose from {}", Self::NAMES.join(", "))),
                }
            }
        }
    };
}
