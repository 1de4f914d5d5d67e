mod commands;
mod config;
mod contracts;
mod findings;
mod recognition;
mod support;
