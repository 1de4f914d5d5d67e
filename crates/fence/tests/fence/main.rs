mod files;
mod forwarding;
mod rpc;
mod support;
