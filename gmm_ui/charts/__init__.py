"""The palette, and the figures that several pages draw. No Streamlit here."""
