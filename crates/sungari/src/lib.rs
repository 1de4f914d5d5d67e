//! Tests Ethereum DApps by itself, through their real pages.
