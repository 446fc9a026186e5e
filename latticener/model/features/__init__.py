"""From text to the network's input. Training and prediction share all of it."""
