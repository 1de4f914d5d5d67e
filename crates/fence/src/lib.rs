//! The proxy that stands between Sungari's browser and the network.
