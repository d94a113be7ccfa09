"""Discord itself as a source: the REST API for history, the gateway for what happens next."""
