FROM python:3.12-slim
RUN useradd --create-home --uid 1000 visitor
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
USER visitor
EXPOSE 7860
# A Space is shown in a frame on another site, where uploads need a cross-site cookie.
CMD ["streamlit", "run", "hosting/app.py", "--server.port=7860", \
     "--server.xsrfCookieSameSite=none", "--server.xsrfCookiePartitioned=true"]
