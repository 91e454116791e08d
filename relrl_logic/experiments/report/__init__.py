"""An experiment's figures, and its report as one self-contained HTML page."""
