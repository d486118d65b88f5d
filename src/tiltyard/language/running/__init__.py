"""From a flat program to the phases that the engine walks."""
