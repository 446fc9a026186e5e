"""From a batch to a state for each character. Each `array_` file is the twin of one in torch."""
