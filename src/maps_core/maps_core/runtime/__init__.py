"""What the nodes do while they wait and retry, as plain objects that are given a clock and a transport."""
