package io.lakegate.it.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Java agent inside a real worker. It tries what the test asks of it, with neither DuckDB nor the gate in between. */
public final class Probe {
    private Probe() {}

    public static void premain(String port) throws IOException {
        Socket test = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
        Thread.ofPlatform().daemon().start(() -> serve(test));
    }

    private static void serve(Socket test) {
        try (test) {
            BufferedReader requests = new BufferedReader(new InputStreamReader(test.getInputStream(), UTF_8));
            PrintStream answers = new PrintStream(test.getOutputStream(), true, UTF_8);
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                String[] words = line.split(" ", 2);
                try {
                    answers.println(attempt(words[0], words[1]));
                } catch (IOException e) {
                    answers.println(e.toString().matches(".*(AccessDenied|Permission denied).*") ? "denied" : e);
                }
            }
        } catch (IOException e) {
            System.err.println("WARN the probe has ended: " + e);
        }
    }

    private static String attempt(String action, String target) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        switch (action) {
            case "pid" -> {
                return Long.toString(ProcessHandle.current().pid());
            }
            case "signal" -> {
                Process kill = new ProcessBuilder("/bin/sh", "-c", "kill -0 " + target).start();
                return kill.onExit().join().exitValue() == 0 ? "done" : "denied";
            }
            case "read" -> Files.newInputStream(Path.of(target)).close();
            case "list" -> Files.newDirectoryStream(Path.of(target)).close();
            case "write" -> Files.delete(Files.writeString(Path.of(target), "probe"));
            case "link" -> Files.createSymbolicLink(Path.of(target), Path.of("elsewhere"));
            case "tcp" -> new Socket(loopback, Integer.parseInt(target)).close();
            case "listen" -> new ServerSocket(Integer.parseInt(target), 1, loopback).close();
            case "unix" ->
                SocketChannel.open(UnixDomainSocketAddress.of(target)).close();
            case "udp" -> {
                try (DatagramChannel channel = DatagramChannel.open()) {
                    channel.send(ByteBuffer.allocate(1), new InetSocketAddress(loopback, Integer.parseInt(target)));
                }
            }
            default -> throw new IllegalArgumentException(action);
        }
        return "done";
    }
}
