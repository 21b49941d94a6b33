"""The built-in systems, each an `esper.Processor`."""
