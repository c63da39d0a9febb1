"""The networks. One class for each paper, with a `paper` and a `product` configuration."""
