FROM python:3.11-slim

# For Thai, Indic and other scripts in PDFs.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-core \
    && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /source/
RUN pip install --no-cache-dir --no-deps --requirement /source/requirements.txt
COPY . /source
# Build with EXTRAS="[s3]" to keep files in a bucket.
ARG EXTRAS=""
RUN pip install --no-cache-dir "/source${EXTRAS}" \
    && useradd --create-home --uid 1000 aerovitals \
    && install --directory --owner aerovitals --mode 700 /data

USER aerovitals
WORKDIR /home/aerovitals
ENV AEROVITALS_DATA_DIR=/data OPENBLAS_NUM_THREADS=1 PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["aerovitals", "up", "--host", "0.0.0.0"]
