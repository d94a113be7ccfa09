"""What drives the vault and the linker: sources, curators, the run loop and the commands."""
