"""The public face: results with the methods that tabulate, draw and print them. Those load on first use."""
