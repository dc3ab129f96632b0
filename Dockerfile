FROM python:3.12-slim

RUN useradd --create-home --uid 1000 clipjury \
    && install --directory --owner clipjury --mode 700 /data

# torch is most of the image, so it has a layer that a change to clipjury leaves alone.
RUN pip install --no-cache-dir torch torchvision
COPY . /source
RUN pip install --no-cache-dir "/source[s3]"

USER clipjury
ENV CLIPJURY_HOME=/data HF_HOME=/data/models/huggingface TORCH_HOME=/data/models/torch
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["clipjury"]
CMD ["serve", "--host", "0.0.0.0"]
