"""Values in, Plotly figure out. Nothing here imports Streamlit."""
