FROM python:3.11-slim-bookworm

# LightGBM needs OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -r /var/lib/apt/lists

# The libraries come first, so that a change to Normsmith does not install them again.
COPY requirements.txt /src/
RUN pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src

RUN useradd --create-home normsmith && install --directory --owner=normsmith /data /cache
USER normsmith
ENV NORMSMITH_HOME=/data NORMSMITH_CACHE=/cache HF_HOME=/cache/huggingface
VOLUME ["/data", "/cache"]
EXPOSE 8000
ENTRYPOINT ["normsmith"]
CMD ["serve", "--host=0.0.0.0", "--no-browser"]
