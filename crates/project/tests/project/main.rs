mod commands;
mod config;
mod contracts;
mod support;
