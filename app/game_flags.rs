//! The flags that a game adds, each with the type of its value.

use std::any::{TypeId, type_name};
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Arg, ArgAction};

use crate::printable;

#[derive(Clone, Debug, Default)]
pub(super) struct GameFlags(Vec<OwnFlag>);

#[derive(Clone, Debug)]
struct OwnFlag {
    arg: Arg,
    type_id: TypeId,
    type_name: &'static str,
}

impl GameFlags {
    pub fn add_switch(&mut self, name: &str, help: &str) {
        self.add::<bool>(flag(name, help).action(ArgAction::SetTrue));
    }

    pub fn add_path(&mut self, name: &str, help: &str, is_required: bool) {
        let path = Arg::new(id(name)).value_name(name.to_uppercase()).help(help.to_owned());
        self.add::<PathBuf>(path.required(is_required).value_parser(clap::value_parser!(PathBuf)));
    }

    pub fn add_option<T>(&mut self, name: &str, value_name: &str, help: &str)
    where
        T: FromStr<Err: Display> + Clone + Send + Sync + 'static,
    {
        let parse = |text: &str| text.parse::<T>().map_err(|error| printable(error).to_string());
        let flag = flag(name, help).value_name(value_name.to_owned()).allow_negative_numbers(true);
        self.add::<T>(flag.value_parser(parse));
    }

    fn add<T: 'static>(&mut self, arg: Arg) {
        self.0.push(OwnFlag { arg, type_id: TypeId::of::<T>(), type_name: type_name::<T>() });
    }

    pub fn args(&self) -> impl Iterator<Item = &Arg> {
        self.0.iter().map(|flag| &flag.arg)
    }

    /// Panics unless there is such a flag with a `T` for its value. clap can tell only in a debug
    /// build, and only of a flag that was given.
    #[track_caller]
    pub fn check<T: 'static>(&self, name: &str) {
        let id = id(name);
        let Some(flag) = self.0.iter().find(|flag| *flag.arg.get_id() == id) else {
            let known = Vec::from_iter(self.args().map(|arg| arg.get_id().as_str())).join(", ");
            panic!("{}", printable(format!("the game has no flag {id}; its own are [{known}]")));
        };
        let (added, asked) = (flag.type_name, type_name::<T>());
        assert!(
            flag.type_id == TypeId::of::<T>(),
            "the flag {} was added as `{added}`, but is read as `{asked}`",
            printable(id)
        );
    }
}

fn flag(name: &str, help: &str) -> Arg {
    Arg::new(id(name)).long(name.trim_start_matches('-').to_owned()).help(help.to_owned())
}

/// Kept apart from the standard flags' ids.
pub(super) fn id(name: &str) -> String {
    format!("--{}", name.trim_start_matches('-'))
}
