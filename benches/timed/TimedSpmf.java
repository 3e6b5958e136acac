import ca.pfv.spmf.gui.CommandProcessor;
import java.util.Arrays;
import java.util.Locale;

/** TimedSpmf ALGORITHM INPUT OUTPUT PARAMETER...: times one SPMF call, without the JVM's start. */
public class TimedSpmf {
    public static void main(String[] args) throws Exception {
        // The first call would otherwise load the descriptions of all of SPMF's algorithms.
        ca.pfv.spmf.algorithmmanager.AlgorithmManager.getInstance();
        String[] parameters = Arrays.copyOfRange(args, 3, args.length);
        System.out.println("@start");
        double cpu = cpuSeconds();
        long began = System.nanoTime();
        CommandProcessor.runAlgorithm(args[0], args[1], args[2], parameters);
        double seconds = (System.nanoTime() - began) / 1e9;
        System.out.printf(
                Locale.ROOT,
                "%n@done {\"seconds\": %f, \"cpu_seconds\": %f}%n",
                seconds,
                cpuSeconds() - cpu);
    }

    private static double cpuSeconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }
}
