package io.lakegate.gateway.login;

import io.lakegate.config.ConfigException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.util.encoders.DecoderException;

/** A certificate chain and its private key, from PEM files. Both may be in the same file. */
record KeyFiles(List<X509Certificate> chain, PrivateKey key) {
    static KeyFiles read(Path certificateFile, Path keyFile) throws IOException, GeneralSecurityException {
        KeyFiles files = new KeyFiles(chain(certificateFile), key(keyFile));
        // Otherwise the gateway would start, and every handshake would fail.
        if (!files.match()) {
            throw new SignatureException("the key does not belong to the first certificate in the file");
        }
        return files;
    }

    private static List<X509Certificate> chain(Path file) throws GeneralSecurityException {
        List<X509Certificate> chain = new ArrayList<>();
        for (Object entry : entries("tls.cert", file)) {
            if (entry instanceof X509CertificateHolder certificate) {
                chain.add(new JcaX509CertificateConverter().getCertificate(certificate));
            }
        }
        if (chain.isEmpty()) {
            throw new ConfigException("tls.cert: %s holds no certificate in PEM form".formatted(file));
        }
        return chain;
    }

    private static PrivateKey key(Path file) throws IOException {
        for (Object entry : entries("tls.key", file)) {
            if ((entry instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : entry) instanceof PrivateKeyInfo key) {
                return new JcaPEMKeyConverter().getPrivateKey(key);
            }
        }
        throw new ConfigException("tls.key: %s holds no unencrypted private key in PEM form".formatted(file));
    }

    private static List<Object> entries(String setting, Path file) {
        try (PEMParser parser =
                new PEMParser(new StringReader(Files.readString(file).replace("\uFEFF", "")))) {
            List<Object> entries = new ArrayList<>();
            for (Object entry = parser.readObject(); entry != null; entry = parser.readObject()) {
                entries.add(entry);
            }
            return entries;
        } catch (IOException | DecoderException e) {
            throw new ConfigException("%s: cannot read %s as a PEM file (%s)".formatted(setting, file, e));
        }
    }

    private boolean match() throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC", "ECDSA" -> "SHA256withECDSA";
                    default ->
                        throw new SignatureException("the key is %s, not RSA or EC".formatted(key.getAlgorithm()));
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(chain.getFirst().getPublicKey());
        return signature.verify(signed);
    }

    @Override
    public String toString() {
        return "KeyFiles[" + chain.getFirst().getSubjectX500Principal() + "]";
    }
}
