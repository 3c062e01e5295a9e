"""The BERT-IDCNN-BiLSTM-CRF tagger."""
