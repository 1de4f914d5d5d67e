//! A DApp project: its configuration, set-up and server.
