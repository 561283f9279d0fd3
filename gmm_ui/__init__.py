"""The app and the command line: all that knows Streamlit, Plotly or seaborn."""
