"""What a user takes away: tables, figures, a report and a script. No Streamlit import."""
