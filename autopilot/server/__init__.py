"""The Socket.IO server that the simulator connects to."""
