//! The command, against real repositories and the real go.

mod commit;
mod complexity;
mod coverage;
mod crap;
mod deadcode;
mod faults;
mod git;
mod git_hooks;
mod hook_commands;
mod hook_edits;
mod hook_faults;
mod hook_property;
mod hooked;
mod mutation;
mod mutation_hazards;
mod parsing;
mod php;
mod policy;
mod python;
mod python_deadcode;
mod python_mutation;
mod records;
mod repo;
